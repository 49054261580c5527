// A plain script, so that it runs before the first paint. Until the user chooses, the system's theme holds.
{
  const root = document.documentElement;
  root.dataset.theme = localStorage.getItem("theme") ?? "";

  document.addEventListener("click", (event) => {
    if (event.target.id !== "theme") return;
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem("theme", root.dataset.theme);
  });
}
