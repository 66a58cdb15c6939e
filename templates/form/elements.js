// The page's elements, its dialog and its download. Text goes in only as text, never as markup.

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function paragraph(text, className = "") {
  return element("p", { className }, text);
}

// A paragraph for each line, with the first in bold.
function headed(lines) {
  return lines.map((line, position) => paragraph(line, position ? "" : "headline"));
}

// Unchanged content stays, so that a screen reader does not repeat it at every key.
function fill(parent, children) {
  const text = children.map((child) => child.textContent).join("");
  if (parent.textContent !== text) parent.replaceChildren(...children);
}

// Shows the content over the page. With no `action`, it only tells, and has one button.
function showDialog(content, { label, action, isDangerous }) {
  const [dialog, yes, no] = ["dialog", "dialog-yes", "dialog-no"].map(byId);
  byId("dialog-text").replaceChildren(...content);
  no.hidden = !action;
  no.onclick = () => dialog.close();
  yes.textContent = label;
  yes.className = isDangerous ? "danger" : "main";
  yes.onclick = (event) => {
    if (action && event.detail > 1) return; // a double tap on what lay beneath is no consent
    dialog.close();
    action?.();
  };
  dialog.showModal();
}

function download(name, text) {
  // The address is never revoked, since a slow phone may ask where to save long afterwards.
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" }));
  const link = element("a", { href, download: name, hidden: true });
  document.body.append(link);
  link.click();
  link.remove();
}
