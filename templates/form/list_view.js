// The screen with the finished interviews: to correct, to delete, and to save as a file.

class ListView {
  // `app` has the form, the wording and the interviews, and redraws the page.
  constructor(app) {
    const { form, wording, interviews } = app;
    Object.assign(this, { app, form, wording, interviews, store: interviews.store });
    this.lastFile = null;
    byId("save").onclick = () => this.save();
    byId("wipe").onclick = () => this.askToWipe();
  }

  show() {
    const { wording, interviews, lastFile } = this;
    const finished = interviews.all("finished");
    const unsaved = unsavedKeys(this.store);
    byId("unsaved").textContent = finished.length ? this.whatIsUnsaved() : "";
    byId("downloaded").textContent = lastFile ? wording.say("downloaded", lastFile) : "";
    byId("save").disabled = !finished.length;
    byId("wipe").disabled = !this.everyKey().length;
    const items = finished.map((each) => this.item(each, unsaved.includes(each.key)));
    byId("finished").replaceChildren(...items.reverse());
  }

  everyKey() {
    return [...this.store.keys("finished"), ...this.store.keys("draft")];
  }

  whatIsUnsaved() {
    const count = unsavedKeys(this.store).length;
    return count ? this.wording.say("unsaved", { count }) : this.wording.say("allSaved");
  }

  item(interview, isUnsaved) {
    const { wording } = this;
    const result = wording.result(assess(this.form, interview.answers));
    const whereKept = wording.say(isUnsaved ? "notInFile" : "inFile");
    const correct = element("button", { className: "correct" }, wording.say("correct"));
    correct.onclick = () => {
      this.interviews.correct(interview);
      this.app.open("interview");
    };
    const remove = element("button", { className: "danger" }, wording.say("delete"));
    remove.onclick = () => {
      const question = wording.say("askDelete", { id: wording.id(interview.id) });
      this.askToRemove([interview.key], [question, whereKept]);
    };
    return element(
      "li",
      {},
      ...headed([wording.id(interview.id), ...result]),
      paragraph(shortTime(interview), "hint"),
      paragraph(whereKept, "hint"),
      element("div", { className: "pair" }, correct, remove),
    );
  }

  save() {
    const finished = this.interviews.all("finished");
    const file = csvName(this.form);
    download(file, csvOf(this.form, this.wording, finished));
    this.interviews.markSaved(finished);
    this.lastFile = { file, count: finished.length };
    this.app.show();
  }

  askToWipe() {
    const lines = [this.wording.say("askWipe")];
    const count = this.store.keys("draft").length;
    if (this.store.keys("finished").length) lines.push(this.whatIsUnsaved());
    if (count) lines.push(this.wording.say("wipeUnfinished", { count }));
    this.askToRemove(this.everyKey(), lines);
  }

  // Only these keys go, whatever another tab has added while the question stood.
  askToRemove(keys, lines) {
    const action = () => {
      this.interviews.remove(keys);
      this.app.open("list");
    };
    showDialog(headed(lines), { label: this.wording.say("delete"), action, isDangerous: true });
  }
}
