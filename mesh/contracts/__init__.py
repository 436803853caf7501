"""Open, answer and finish contracts, and send messages and handoffs."""
