// Finished interviews as the CSV that `povspec score` reads.

function csvCell(text) {
  if (/^(-?\d+(\.\d+)?(e[+-]?\d+)?|\w[\w:+-]*|)$/.test(text)) return text;
  // After a no-break space no spreadsheet runs it as a formula, and `score` ignores the space.
  const safe = /^\s*[=+\-@]/.test(text) ? `\u00a0${text}` : text;
  return `"${safe.replace(/"/g, '""')}"`;
}

function csvOf(form, wording, interviews) {
  // The time comes first. With ids there, one such as "Total" could pass for a row of totals.
  const header = [
    "povspec_time",
    form.idColumn,
    ...form.questions.map((question) => question.name),
    ...form.shown.map((name) => `povspec_${name}`),
    "povspec_reason",
    "povspec_codebook",
    "povspec_codes",
  ];
  const rows = interviews.map(({ id, time, answers }) => {
    const assessment = assess(form, answers);
    const outputs = form.shown.map((name) => String(assessment.outputs[name] ?? ""));
    const reason = wording.reasons(assessment).join(" ");
    return [time, id, ...assessment.cells, ...outputs, reason, form.codebook, "1"];
  });
  return "\ufeff" + [header, ...rows].map((row) => row.map(csvCell).join(",") + "\r\n").join("");
}

// Such as card-2027-01-31-140509.csv.
function csvName(form) {
  const stamp = localTime().slice(0, 19).replace("T", "-").replace(/:/g, "");
  return `${form.name.replace(/[^\p{L}\p{N}_-]+/gu, "_")}-${stamp}.csv`;
}
