// One form's records in the browser's storage. What the browser refuses waits in memory.
//
// Each record has a key of its own, so two tabs never write one list over each other.

const STORE_ROOT = "povspec/";

// The browser's storage, or null where even to ask for it is refused.
function deviceStorage() {
  try {
    return window.localStorage ?? null;
  } catch {
    return null;
  }
}

class Store {
  constructor(name) {
    this.name = name;
    this.prefix = `${STORE_ROOT}${name}/`;
    this.device = deviceStorage();
    this.waiting = new Map(); // by key: its text, and the keys that it will replace
    this.takesWrites = this.put("probe", "1");
    this.device?.removeItem(this.prefix + "probe");
  }

  // Whether all that was written would outlast the page.
  get isKeeping() {
    return this.takesWrites && !this.waiting.size;
  }

  // The names of the other forms that have records here.
  otherNames() {
    const keys = Object.keys(this.device ?? {}).filter((key) => key.startsWith(STORE_ROOT));
    return [...new Set(keys.map((key) => key.split("/")[1]))].filter((name) => name !== this.name);
  }

  keys(kind) {
    const stored = Object.keys(this.device ?? {})
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => key.slice(this.prefix.length));
    const replaced = [...this.waiting.values()].flatMap((entry) => entry.replaces);
    return [...new Set([...stored, ...this.waiting.keys()])].filter(
      (key) => key.startsWith(`${kind}/`) && !replaced.includes(key),
    );
  }

  // The record, or null if there is none or it is damaged.
  read(key) {
    try {
      return JSON.parse(this.waiting.get(key)?.text ?? this.device.getItem(this.prefix + key));
    } catch {
      return null;
    }
  }

  // The records that it replaces leave the device only once it is there itself.
  write(key, record, replaced = []) {
    const inherited = [key, ...replaced].flatMap((old) => this.waiting.get(old)?.replaces ?? []);
    for (const old of replaced) this.waiting.delete(old);
    this.waiting.set(key, { text: JSON.stringify(record), replaces: [...replaced, ...inherited] });
    this.flush();
  }

  remove(keys) {
    for (const key of keys) {
      const replaced = this.waiting.get(key)?.replaces ?? [];
      this.waiting.delete(key);
      for (const each of [key, ...replaced]) this.device?.removeItem(this.prefix + each);
    }
    this.flush();
  }

  flush() {
    for (const [key, { text, replaces }] of this.waiting) {
      if (!this.put(key, text)) continue;
      this.takesWrites = true;
      this.waiting.delete(key);
      for (const old of replaces) this.device.removeItem(this.prefix + old);
    }
  }

  // Whether the device took it.
  put(key, text) {
    try {
      this.device.setItem(this.prefix + key, text);
      return this.device.getItem(this.prefix + key) === text;
    } catch {
      return false;
    }
  }
}
