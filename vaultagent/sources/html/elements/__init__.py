"""Formulas, footnotes, callouts and the like, each rewritten from its many forms into one."""
