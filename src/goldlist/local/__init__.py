"""Small Hugging Face models that run on this machine and need no key.

Creating a model object is instant: torch is imported, and the weights are read, on first use.
"""
