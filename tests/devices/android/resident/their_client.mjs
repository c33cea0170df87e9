// Drives a phone with agent-device's own code: node their_client.mjs PACKAGE_FOLDER SERIAL TEXT
// The short names are those of the pinned release's bundle.
import { pathToFileURL } from "node:url";

const [folder, id, text] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(`${folder}/dist/src/${name}.js`));
const { n: withEnvironment } = await load("host");
const { t: loadAndroid } = await load("platform-runtime-android-mechanics");
const android = await loadAndroid();
const device = { platform: "android", id, name: id, kind: "emulator", booted: true };

await withEnvironment(async () => {
  const snapshot = await android.snapshotAndroid(device);
  const adb = android.resolveAndroidAdbExecutor(device);
  const { manifest } = await android.resolveAndroidImeHelperArtifact();
  await android.runAdbShell(adb, ["ime", "enable", manifest.serviceComponent]);
  await android.runAdbShell(adb, ["ime", "set", manifest.serviceComponent]);
  await android.clearAndroidImeHelperText(adb, manifest.packageName);
  await android.sendAndroidImeHelperText(adb, manifest.packageName, text);
  console.log(JSON.stringify(snapshot));
});
