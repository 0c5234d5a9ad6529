"""Asks the system under test, gathers verdicts on its replies, and computes scores from them."""
