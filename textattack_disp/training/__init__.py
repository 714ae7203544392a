"""The resumable training loop, and what it reads."""
