// What every page needs from the browser: a Back button that goes back one step, and keys that reach undo and the viewer.
if (!window.cemcorePage) {
  window.cemcorePage = true;

  // Streamlit adds an entry to the history for each change of the address, and one click can make several, of which
  // some pair the old page with the new page's parameters. Only the first after a click or a key adds an entry here.
  let acted = false;
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (acted = true), { capture: true });
  const push = history.pushState.bind(history);
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };

  // In a box or a table, Ctrl+Z belongs to the typing. A viewer knows of later steps than the page's buttons do.
  addEventListener("keydown", (event) => {
    const turn = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
    const typing = 'input, textarea, [contenteditable], [role="dialog"], [data-testid="stDataFrame"]';
    if (!turn || !(event.ctrlKey || event.metaKey) || event.repeat || event.target.closest(typing)) return;
    if (!document.querySelector(".cc-viewer"))
      document.querySelector(`[class*="st-key-${turn}-step-"] button`)?.click();
  });

  // A box or a row of buttons keeps the focus after a choice, and would take the keys that are meant for the viewer.
  const release = (control) => {
    if (document.querySelector(".cc-viewer") && !control.closest('[role="dialog"]')) control.blur();
  };
  new MutationObserver((changes) => {
    const closed = '[data-testid="stSelectbox"] [role="combobox"][aria-expanded="false"]';
    for (const { target } of changes) if (target.matches(closed)) setTimeout(() => release(target));
  }).observe(document.body, { subtree: true, attributeFilter: ["aria-expanded"] });
  addEventListener(
    "click",
    ({ target, detail }) => {
      const button = target.closest('[data-testid="stButtonGroup"] button');
      if (button && detail) setTimeout(() => release(button)); // `detail` is 0 when the keyboard pressed it
    },
    { capture: true },
  );
}
