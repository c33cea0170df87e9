"""Stand-ins for the SDK's programs, by their documented arguments, files and output. The emulator boots the simulator.

Each call is logged in the SDK's folder. A file there named quirk-NAME makes a program behave in that way.
"""

# pathlib would double the time that each takes to start.
# ruff: noqa: PTH101, PTH103, PTH112, PTH118, PTH120, PTH123, PTH208

import os
import sys
import time

ROOT = ""
BAR = "[{:<39}] {}% {:<34}\r"
RULE = "-" * 39
OFFERED = [
    "emulator",
    "platform-tools",
    *(
        f"system-images;android-{api};{tag};{abi}"
        for api in (33, 34)
        for tag in ("google_apis", "google_apis_playstore")
        for abi in ("x86_64", "arm64-v8a")
    ),
]


def main(program, root):
    global ROOT
    ROOT = root
    write(at("calls"), " ".join([program, *sys.argv[1:]]) + "\n", "a")
    write(at("environment"), "\n".join(os.environ))
    if quirk("no_java") and program in ("sdkmanager", "avdmanager"):
        sys.exit("\nERROR: JAVA_HOME is not set and no 'java' command could be found in your PATH.")
    globals()[program](sys.argv[1:])


def at(*parts):
    return os.path.join(ROOT, *parts)


def read(path):
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except OSError:
        return None


def write(path, text, mode="w"):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, mode, encoding="utf-8") as file:
        file.write(text)


def quirk(name):
    return read(at(f"quirk-{name}")) is not None


def stall(name):
    """For as long as the quirk lasts. The file says who is stalled."""
    if quirk(name):
        write(at(f"stalled-{name}"), str(os.getpid()))
    while quirk(name):
        time.sleep(0.01)


def say(text):
    print(text, end="", flush=True)


def has(package):
    return read(at(*package.split(";"), "package.xml")) is not None


def unpack(root, package):
    write(f"{root}/{package.replace(';', '/')}/package.xml", "<repository/>")
    if package == "emulator":
        put_program(root, "emulator", "emulator")


def put_program(root, folder, name):
    source = os.path.dirname(__file__)
    paths = [source, f"{source}/../../src"]
    code = f"import sys\nsys.path += {paths!r}\nimport fake_sdk\nfake_sdk.main({name!r}, {str(root)!r})\n"
    write(path := f"{root}/{folder}/{name}", f"#!{sys.executable} -IS\n{code}")
    os.chmod(path, 0o755)


def licence_of(package):
    name = "android-sdk-arm-dbt-license" if "playstore" in package else "android-sdk-license"
    return name, f"Terms and Conditions\n\nThis is the {name}{', revised' * quirk('new_terms')}.\n\n1. Introduction"


def sdkmanager(arguments):
    offered = [] if quirk("offline") else [each for each in OFFERED if not (each == "emulator" and quirk("arm_linux"))]
    say(BAR.format("===", 10, "Computing updates..."))
    if quirk("offline"):
        print("Warning: Failed to download any source lists!", file=sys.stderr)
    if arguments == ["--list"]:
        for heading, rows in (("Installed packages", filter(has, OFFERED)), ("Available Packages", offered)):
            say(f"\n{heading}:\n  Path | Version | Description\n  ------- | ------- | -------\n")
            say("".join(f"  {row} | 1 | A package\n" for row in rows))
        return
    wanted = [each for each in arguments if each != "--install"]
    if unknown := [each for each in wanted if each not in offered]:
        sys.exit(f"\nWarning: Failed to find package '{unknown[0]}'")
    for name, text in sorted(set(map(licence_of, wanted))):
        if read(at("licenses", name)) != text:
            say(f"License {name}:\n{RULE}\n{text}\n{RULE}\nAccept? (y/N): ")
            if sys.stdin.readline().strip().lower() in ("y", "yes"):
                write(at("licenses", name), text)
    allowed = [each for each in wanted if read(at("licenses", licence_of(each)[0])) == licence_of(each)[1]]
    if allowed != wanted:
        say("Skipping following packages as the license is not accepted:\n")
        if allowed:
            say("Continue installing the remaining packages? (y/N): ")
            if sys.stdin.readline().strip().lower() != "y":
                sys.exit(1)
    download(allowed)


def download(packages):
    for package in packages:
        write(at(*package.split(";"), ".installer", ".installData"), "")
        say(BAR.format("=" * 16, 42, "Downloading..."))
        stall("slow_download")
        unpack(ROOT, package)
    say(BAR.format("=" * 39, 100, "Unzipping...") + "\n")


def android(arguments):
    """The Android CLI. It accepts the licence by itself, and exits with 0 whatever happens."""
    wanted = [each.replace("/", ";") for each in arguments[arguments.index("install") + 1 :]]
    write(at("licenses", "android-sdk-license"), "accepted unasked")
    say("".join(f"Package {each} not found.\n" for each in wanted if each not in OFFERED))
    download([each for each in wanted if each in OFFERED])


def avd_home():
    named = os.environ.get("ANDROID_AVD_HOME", "")
    return named if os.path.isdir(named) else os.environ["HOME"] + "/.android/avd"


def content_of(name):
    lines = (read(f"{avd_home()}/{name}.ini") or "").splitlines()
    return next((line.removeprefix("path=") for line in lines if line.startswith("path=")), None)


def avdmanager(arguments):
    if arguments == ["list", "avd"]:
        say("Available Android Virtual Devices:\n")
        say("\nThe following Android Virtual Devices could not be loaded:\n" * quirk("unloadable"))
        for name in [each[:-4] for each in os.listdir(avd_home()) if each.endswith(".ini")]:
            say(f"    Name: {name}\n    Path: {content_of(name)}\n")
            say("   Error: Google pixel_6 no longer exists as a device\n" * quirk("unloadable"))
        return
    assert arguments[:2] == ["create", "avd"]
    options = dict(zip(arguments[2::2], arguments[3::2], strict=True))
    name, folder = options["-n"], f"{avd_home()}/{options['-n']}.avd"
    if not has(options["-k"]):
        sys.exit("Error: Package path is not valid. Valid system image paths are:\nnull")
    if not has("emulator"):
        sys.exit('Error: "emulator" package must be installed!')
    if content_of(name):
        sys.exit(f"Error: Android Virtual Device '{name}' already exists.\nUse --force if you want to replace it.")
    if "-d" not in options:
        input("Do you wish to create a custom hardware profile? [no] ")
    write(f"{avd_home()}/{name}.ini", f"avd.ini.encoding=UTF-8\npath={folder}\n")
    write(f"{folder}/config.ini", "PlayStore.enabled = no\n")
    stall("slow_create")
    write(f"{folder}/config.ini", f"image.sysdir.1 = {options['-k'].replace(';', '/')}/\n", "a")


def emulator(arguments):
    flags = ["-no-window", "-no-audio", "-no-boot-anim", "-no-snapshot-load", *["-no-metrics"] * (not quirk("old"))]
    if arguments == ["-help"]:
        return say("".join(f"    {flag}\n" for flag in flags))
    if arguments == ["-accel-check"]:
        verdict = "8\n/dev/kvm is not found" if quirk("no_kvm") else "0\nKVM (version 12) is installed and usable."
        say(f"accel:\n{verdict}\naccel\n")
        sys.exit(int(verdict[0]))
    valued = [each for each in arguments if each not in flags]
    options = dict(zip(valued[::2], valued[1::2], strict=False))
    if len(valued) % 2 or options.keys() - {"-avd", "-port", "-gpu"}:
        sys.exit("unknown option: please use -help for a list of valid options")
    if not (folder := content_of(options["-avd"])):
        sys.exit(f"ERROR        | Unknown AVD name [{options['-avd']}], use -list-avds to see valid list.")
    if not (has("platform-tools") and "image.sysdir.1" in read(f"{folder}/config.ini")):
        sys.exit("PANIC: Broken AVD system path. Check your ANDROID_SDK_ROOT value!")
    if read(lock := f"{folder}/multiinstance.lock") is not None:
        sys.exit("FATAL        | Running multiple emulators with the same AVD is an experimental feature.")
    if quirk("full_disk"):
        sys.exit("INFO         | Android emulator version 36.2\nFATAL        | Not enough space to create userdata.")
    write(lock, "")
    stall("hang")

    from pathlib import Path

    from emulator import run_emulator

    adb_port = int(os.environ["ANDROID_ADB_SERVER_PORT"])
    run_emulator(adb_port, Path(folder), int(options["-port"]), boot_seconds=float(read(at("quirk-boot")) or 0))
    return Path(lock).unlink()
