"""How `--device sim` starts a simulator: `python -m phonewright.sim ADDRESS_FILE IDLE_SECONDS`."""

import sys
from pathlib import Path

from phonewright.sim.process import Options, serve

serve(Options(Path(sys.argv[1]), idle_seconds=float(sys.argv[2])))
