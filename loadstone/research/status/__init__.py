"""What the data holds, and how fresh and whole it is."""
