"""The simulated HarmonyOS phone."""

from typing import ClassVar

from phonewright.sim.apps import STOCK_APPS
from phonewright.sim.core.skin import PlatformSkin
from phonewright.sim.core.state import Build
from phonewright.sim.core.ui import Editor

ABILITY = "EntryAbility"


class HarmonyPhone(PlatformSkin):
    """Adds HarmonyOS's bundle names, window ids and text selection to the phone."""

    app_types = STOCK_APPS
    names: ClassVar = {
        "com.android.launcher3": "com.ohos.sceneboard",
        "com.android.settings": "com.huawei.hmos.settings",
        "com.android.messaging": "com.ohos.mms",
        "com.android.browser": "com.huawei.hmos.browser",
    }

    def reset(self, build: Build) -> None:
        super().reset(build)
        #: The field whose whole text is selected.
        self.selected: Editor | None = None
        self.is_on_network = False

    @property
    def window_id(self) -> int:
        return 19 if self.under_system_ui else 40 + list(self.apps).index(self.app.package)
