// The labeller in the browser. Each press names the turn that it answers, so the kernel can drop stale ones.

const SETTLE_MS = 300; // nobody judges a row this fast: such a press was meant for the row before
const LOOK_MS = 4000;

function render({ model, el }) {
  el.classList.add("alauc-labeller");
  el.tabIndex = 0;
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys for its own
  // The buttons stand above the row, so they do not move under the pointer as rows change in height.
  el.innerHTML = '<div class="alauc-bar"></div><p class="alauc-hint"></p><div></div>';
  const [bar, hint, body] = el.children;
  let view, timer;
  let ready = false;

  function allow(value) {
    ready = value;
    view.buttons.forEach(({ enabled }, i) => bar.children[i].setAttribute("aria-disabled", !(value && enabled)));
  }

  function press({ action, enabled }) {
    if (!ready || !enabled) return;
    allow(false);
    timer = setTimeout(() => (hint.textContent = "Waiting for the kernel. If it was restarted, run the cell again."), 1500);
    model.send({ turn: view.turn, action });
  }

  function show() {
    view = model.get("view");
    clearTimeout(timer);
    const hadFocus = el.contains(document.activeElement);
    bar.replaceChildren(
      ...view.buttons.map((choice) => {
        const button = document.createElement("button");
        button.className = `jupyter-button ${choice.primary ? "mod-primary" : ""}`;
        button.textContent = choice.text;
        if (choice.key) button.setAttribute("aria-keyshortcuts", choice.key);
        button.onclick = (event) => event.detail < 2 && press(choice);
        return button;
      }),
    );
    hint.textContent = "Click here, then press the key shown on a button.";
    body.innerHTML = view.html;
    if (hadFocus) el.focus({ preventScroll: true });
    allow(false);
    timer = setTimeout(() => allow(true), SETTLE_MS);
  }

  el.addEventListener("keydown", (event) => {
    const choice = view.buttons.find(({ key }) => key === event.key.toLowerCase());
    if (!choice || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) press(choice);
  });

  const look = () => ready && model.send({ action: "look" }); // for answers given elsewhere
  const watch = setInterval(() => document.hasFocus() && el.offsetParent && look(), LOOK_MS);
  el.addEventListener("pointerenter", look);
  model.on("change:view", show);
  show();
  return () => clearInterval(watch);
}

export default { render };
