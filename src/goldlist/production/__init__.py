"""What happens in production: the server's events, and the failures among logged questions."""
