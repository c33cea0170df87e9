"""The simulated apps, one to a module. Each records what happened in it, for tests to check."""

from phonewright.sim.apps.bank import Bank
from phonewright.sim.apps.clock import Clock
from phonewright.sim.apps.game import Game
from phonewright.sim.apps.shop import Shop
from phonewright.sim.apps.system import Browser, Launcher, Messages, Settings
from phonewright.sim.apps.wallet import Wallet

# The shop's own links must be offered to it before the browser takes them.
STOCK_APPS = (Launcher, Shop, Bank, Messages, Game, Browser, Settings, Clock, Wallet)
