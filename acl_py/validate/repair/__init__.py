"""Suggestions: the accepted configurations that are nearest to a refused one."""
