"""What moved lately."""
