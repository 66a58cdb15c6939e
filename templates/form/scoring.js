// From a household's answers to its result, and to all that is wrong with them. It keeps no state.
//
// An answer is {code} for a choice, {typed} for a number, or null while untouched. "No answer" is
// the choice whose code is empty. A cell is an answer as the CSV has it.
// computeOutputs and computeChecks are written at export, from the tool.

// Gives {cell}, {mistake, values}, or {} for a question that is untouched.
function readAnswer(question, answer) {
  if (!answer) return {};
  if ("code" in answer) return { cell: answer.code };
  const read = readNumber(answer.typed);
  const isCode = "cell" in read && question.missingNumbers.includes(Number(read.cell));
  return isCode ? { mistake: "missingCode" } : read;
}

// The cells as the tool's arithmetic takes them.
function operandsOf(form, cells) {
  return cells.map((cell, position) => {
    const isNumeral = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(cell);
    const isNumber = isNumeral && Number.isFinite(Number(cell));
    return {
      spelling: form.questions[position].spellings.indexOf(cell) + 1,
      is_number: Number(isNumber),
      number: isNumber ? Number(cell) : 0,
    };
  });
}

// The columns of `povspec score` that the household has. Without a score, it may still have `poor`.
function outputsOf(form, cells) {
  const { fault, undecided, ...outputs } = computeOutputs(operandsOf(form, cells));
  if (!fault) return outputs;
  return undecided ? {} : { poor: outputs.poor };
}

// The checks that hold, each as {check, questions, isRemark, isBlank}. A cell that is undefined is
// not answered yet, and the checks that read it wait.
function findingsOf(form, cells) {
  const holds = computeChecks(operandsOf(form, cells.map((cell) => cell ?? "")));
  const found = form.checks
    .map((check, position) => ({ ...check, position }))
    .filter((check) => holds[check.position] && check.reads.every((at) => cells[at] !== undefined));

  // A refused answer counts as a blank in later checks, which would only repeat the fault.
  const refusals = found.filter((check) => check.kind === "refused");
  const followsRefusal = (check) =>
    ["blank", "undefined", "too_many_blanks"].includes(check.kind) &&
    refusals.some((refusal) => refusal.reads.every((at) => check.reads.includes(at)));

  return found.filter((check) => !followsRefusal(check)).flatMap((check) => {
    const blanks = check.needs.filter((at) => cells[at] === "");
    if (blanks.length) return blanks.map((at) => ({ questions: [at], isBlank: true }));
    const isOnBlanks = check.kind === "too_many_blanks";
    const questions = check.reads.filter((at) => !isOnBlanks || cells[at] === "");
    return [{ check: check.position, questions, isRemark: check.kind === "pooled" }];
  });
}

// All that follows from the answers. `outputs` is null until every question has a cell, so that a
// forgotten question is never scored as a blank.
function assess(form, answers) {
  const readings = form.questions.map((question, at) => readAnswer(question, answers[at]));
  const cells = readings.map((reading) => reading.cell);
  const positions = [...cells.keys()];
  return {
    readings,
    cells,
    untouched: positions.filter((at) => !answers[at]),
    unreadable: positions.filter((at) => readings[at].mistake),
    findings: findingsOf(form, cells),
    outputs: cells.includes(undefined) ? null : outputsOf(form, cells),
  };
}
