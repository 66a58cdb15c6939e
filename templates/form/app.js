// Starts the form, and holds what both screens share: the language, the tabs and the warnings.

class App {
  constructor(form) {
    this.form = form;
    this.store = new Store(form.key);
    this.wording = new Wording(form, this.store.read("language"));
    this.interviews = new Interviews(form, this.store);
    this.views = { interview: new InterviewView(this), list: new ListView(this) };
    this.unsavedElsewhere = this.store.otherNames().flatMap((name) => unsavedKeys(new Store(name)));

    const options = form.languages.map(({ code, name }) => new Option(name, code));
    byId("language").append(...options);
    byId("language").hidden = options.length < 2;
    byId("language").onchange = () => {
      this.wording.use(byId("language").value);
      this.store.write("language", this.wording.language.code);
      this.open(this.screen);
    };
    for (const screen of Object.keys(this.views)) {
      byId(`show-${screen}`).onclick = () => this.open(screen);
    }
    addEventListener("storage", () => this.show()); // another tab has written
    addEventListener("beforeunload", (event) => this.guard(event));
    this.open("interview");
  }

  // Shows a screen from its top, with the present language and draft.
  open(screen) {
    const { wording } = this;
    this.screen = screen;
    document.documentElement.lang = wording.language.code;
    document.documentElement.dir = wording.language.rightToLeft ? "rtl" : "ltr";
    document.title = wording.say("title");
    for (const each of document.querySelectorAll("[data-say]")) {
      each.textContent = wording.say(each.dataset.say);
    }
    byId("language").value = wording.language.code;
    byId("language").setAttribute("aria-label", wording.say("language"));
    for (const name of Object.keys(this.views)) {
      byId(name).hidden = name !== screen;
      byId(`show-${name}`).setAttribute("aria-current", name === screen);
    }
    this.views.list.lastFile = null;
    this.views.interview.load();
    this.show();
    scrollTo(0, 0);
  }

  // Brings the screen up to date after any change.
  show() {
    const { wording } = this;
    const count = this.interviews.all("finished").length;
    byId("show-list").textContent = wording.say("list", { count });
    const warnings = this.store.isKeeping ? [] : [wording.say("notKept")];
    const counts = {
      damaged: this.interviews.countDamaged(),
      otherForms: this.screen === "list" ? this.unsavedElsewhere.length : 0,
    };
    for (const [message, count] of Object.entries(counts)) {
      if (count) warnings.push(wording.say(message, { count }));
    }
    fill(byId("warnings"), warnings.map((warning) => paragraph(warning, "warning")));
    this.views[this.screen].show();
  }

  // The browser asks before it leaves a page that holds the only copy of an interview.
  guard(event) {
    const atRisk = [...unsavedKeys(this.store), ...this.store.keys("draft")];
    if (atRisk.some((key) => this.store.waiting.has(key))) {
      event.preventDefault();
      event.returnValue = true;
    }
  }
}

new App(JSON.parse(byId("form").textContent));
byId("cannot-run").remove();
byId("app").hidden = false;
