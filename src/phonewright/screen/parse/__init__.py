"""Readers that turn Android's, iOS's and HarmonyOS's dumps into a `Screen`."""
