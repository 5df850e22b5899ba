"""The live source: Yahoo, French, FRED, iShares, and the list of members."""
