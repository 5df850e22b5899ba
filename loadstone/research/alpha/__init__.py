"""Whether any stock's alpha is more than luck."""
