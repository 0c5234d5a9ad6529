"""Cases from and to other people's files and tools."""
