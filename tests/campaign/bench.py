"""All that one run at a time needs: a simulated phone, the link to it, a model and a home folder."""

import os
import shutil
import sys
from contextlib import ExitStack
from subprocess import PIPE

from campaign.mishaps import Saboteur
from campaign.model import Shopper
from campaign.processes import start_module
from support.phone_state import SHOP, by_hand, element

from phonewright.config import load_settings
from phonewright.devices.android.backend import open_shell
from phonewright.devices.discovery import open_device
from phonewright.gate.home import Home
from phonewright.sim.remote import Remote


class Bench(ExitStack):
    #: Not "sim", which the program would start afresh while the link is down, and treats with less care.
    serial = "phone-1"

    def __init__(self, place, parent):
        super().__init__()
        place.mkdir()
        self.parent, self.folder, self.counter, self.is_rehearsal = parent, place / "home", place / "writes", False
        phone = self.enter_context(start_module("campaign.phone", self.serial, stdin=PIPE, stdout=PIPE))
        self.sim = Remote(int(phone.stdout.readline()))
        self.saboteur = self.enter_context(Saboteur(self.sim.port))
        self.model = self.enter_context(Shopper())
        self.environment = {
            # The other settings are as users have them, though a reused read leaves more time before its tap.
            **{f"PHONEWRIGHT_{name}_TIMEOUT": "0.1" for name in ("SETTLE", "FIND", "BUSY")},
            "PHONEWRIGHT_OCR": "false",
            "PATH": os.environ["PATH"],
            "ANDROID_ADB_SERVER_PORT": str(self.saboteur.port),
            "PHONEWRIGHT_ADB": str(place / "no-adb"),
            "PHONEWRIGHT_HOME": str(self.folder),
            "PHONEWRIGHT_BASE_URL": self.model.url,
            "PHONEWRIGHT_MODEL": "scripted",
        }
        #: The owner's, whose way to the phone meets no mishap.
        self.settings = load_settings(
            home=self.folder,
            adb=place / "no-adb",
            ocr=False,
            ANDROID_ADB_SERVER_HOST="127.0.0.1",
            ANDROID_ADB_SERVER_PORT=self.sim.port,
        )
        self._shell, self.device = open_shell(self.settings, self.serial), open_device(self.settings, self.serial)
        by_hand(self.device, SHOP)
        self._product = element(self.device, "Green tea").box.centre

    def show_the_product(self):
        self._shell.script("am start -f 0x10008000 -n {}/.Main; input tap {} {}".format(SHOP, *self._product))

    def reset(self, home=None, chance=None, mishaps=()):
        shutil.rmtree(self.folder, ignore_errors=True)
        if home:
            shutil.copytree(home, self.folder)
        self.counter.write_bytes(bytes(4))
        self.sim.reset()
        self.model.reset()
        self.saboteur.plan(self.sim, chance, mishaps)

    def length(self):
        """How many commands the phone has been sent, and how many statements the store."""
        return self.saboteur.commands, int.from_bytes(self.counter.read_bytes(), sys.byteorder)

    def home(self):
        return Home(self.settings)
