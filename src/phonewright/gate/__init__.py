"""The one gate that every action passes, with its context, screen reader, lease and journal."""
