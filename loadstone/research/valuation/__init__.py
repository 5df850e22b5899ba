"""What a company's equity costs, for someone who is valuing it."""
