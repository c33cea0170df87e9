// Copies an origin's localStorage and IndexedDB out as text or, given that text, back in.
async (copy) => {
  const answer = (request) => new Promise((done, fail) => {
    request.onsuccess = () => done(request.result);
    request.onerror = () => fail(request.error);
  });
  const toText = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  const toBytes = (text) => Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  const pack = (_, value) => value instanceof ArrayBuffer ? { $buffer: toText(new Uint8Array(value)) }
    : value instanceof Uint8Array ? { $bytes: toText(value) } : value;
  const unpack = (_, value) => value?.$buffer !== undefined ? toBytes(value.$buffer).buffer
    : value?.$bytes !== undefined ? toBytes(value.$bytes) : value;

  if (!copy) {
    const databases = [];
    for (const { name, version } of await indexedDB.databases()) {
      const database = await answer(indexedDB.open(name)), stores = [];
      for (const name of database.objectStoreNames) {
        const store = database.transaction(name).objectStore(name);
        const [keys, values] = await Promise.all([answer(store.getAllKeys()), answer(store.getAll())]);
        stores.push({ name, keyPath: store.keyPath, keys, values });
      }
      database.close();
      databases.push({ name, version, stores });
    }
    return JSON.stringify({ local: { ...localStorage }, databases }, pack);
  }

  const { local, databases } = JSON.parse(copy, unpack);
  localStorage.clear();
  Object.assign(localStorage, local);
  for (const { name } of await indexedDB.databases()) await answer(indexedDB.deleteDatabase(name));
  for (const { name, version, stores } of databases) {
    const opening = indexedDB.open(name, version);
    opening.onupgradeneeded = () => stores.forEach(({ name, keyPath, keys, values }) => {
      const store = opening.result.createObjectStore(name, { keyPath });
      values.forEach((value, at) => store.put(value, keyPath ? undefined : keys[at]));
    });
    (await answer(opening)).close();
  }
}
