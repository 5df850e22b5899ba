"""What questions stand on: a snapshot's returns, factors, members, windows and risk forecasts."""
