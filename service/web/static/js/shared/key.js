// The key that the pages send, if the service needs one. It is kept for this tab, or on request for this browser.

export const storedKey = () => sessionStorage.getItem("key") ?? localStorage.getItem("key");

export function storeKey(key, { remember }) {
  forgetKey();
  (remember ? localStorage : sessionStorage).setItem("key", key);
}

export function forgetKey() {
  sessionStorage.removeItem("key");
  localStorage.removeItem("key");
}

/** The window's event when the API asks for a key. */
export const KEY_REFUSED = "keyrefused";
