// Numbers as people type them, and as the CSV has them.

const DIGIT = /\p{Nd}/u;

// The text with the digits of any script as 0 to 9.
function plainDigits(text) {
  return text.replace(/\p{Nd}/gu, (digit) => {
    // Unicode has each script's digits in a run that starts at its zero.
    let zero = digit.codePointAt(0);
    while (DIGIT.test(String.fromCodePoint(zero - 1))) zero -= 1;
    return String((digit.codePointAt(0) - zero) % 10);
  });
}

// Gives {cell}, with a decimal point, or else {mistake, values}, for the message of that name.
function readNumber(typed) {
  let text = plainDigits(typed)
    .replace(/\p{Cf}/gu, "") // marks of direction, which cannot be seen
    .replace(/[\u2212\uff0d]/g, "-")
    .replace(/[\u060c\uff0c]/g, ",")
    .replace(/\uff0e/g, ".")
    .replace(/[\s\u066c]+/g, " ")
    .trim();
  if (/^[+-]?[1-9]\d{0,2}( \d{3})+([.,\u066b]\d*)?$/.test(text)) text = text.replace(/ /g, "");
  const parts = /^([+-]?)(\d*)(?:([.,\u066b])(\d*))?$/.exec(text);
  if (!parts || !/\d/.test(text)) return { mistake: "notNumber" };

  const [, sign, digits, mark, fraction = ""] = parts;
  const whole = (sign === "-" ? "-" : "") + (digits.replace(/^0+/, "") || "0");
  if (!Number.isFinite(Number(whole))) return { mistake: "notNumber" };
  if (!/^-?[1-9]\d{0,2}\.\d{3}$/.test(`${whole}.${fraction}`)) {
    return { cell: fraction ? `${whole}.${fraction}` : whole };
  }
  // 1.180 and 1,180 are each a thousand times apart in two countries. 1.18 and 1.1250 are not.
  const shorter = fraction.replace(/0+$/, "");
  const decimal = shorter ? `${whole}.${shorter}${shorter === fraction ? "0" : ""}` : whole;
  if (mark === "\u066b") return { cell: decimal }; // Arabic's own mark has one meaning
  return { mistake: "ambiguous", values: { thousands: whole + fraction, decimal } };
}
