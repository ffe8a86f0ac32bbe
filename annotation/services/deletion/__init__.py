"""Erasure, withdrawal of consent and takedown: the only services that delete people's work."""
