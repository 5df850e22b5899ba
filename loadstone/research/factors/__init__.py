"""The factors themselves: what they earned, whether they pay, and how they overlap."""
