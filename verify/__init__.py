"""What is true: claims, the commands behind them, clean runs and verdicts."""
