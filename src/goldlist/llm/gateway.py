"""Placeholder for the interface; the implementation follows."""


class Gateway: ...


class Llm: ...
