"""Virtual phones: Android emulators that Phonewright makes, starts and stops.

`starting`, `stopping` and `snapshots` hold the operations, which `manager` takes through the gate.
`registry` stores each phone's record, and `machine` finds and controls its process.
"""

from phonewright.virtual.api import VirtualPhones
from phonewright.virtual.machine import VirtualPhone

__all__ = ["VirtualPhone", "VirtualPhones"]
