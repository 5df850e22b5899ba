"""Questions about risk, answered from the models that follow each snapshot."""
