"""Routines: their code, versions, memory and approval. Recording, replay, healing and schedules are in sub-packages."""
