"""The index's stocks, fitted all at once. Other questions build on these fits."""
