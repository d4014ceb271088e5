// Prints values as tests/foreign/soap_live/report.rs expects them.

const OPTIONS = {
  // Without these, node-soap trims text, and rounds what a Number cannot hold.
  preserveWhitespace: true,
  // It reads dates into Date objects, but cannot write those.
  customDeserializer: { long: String, decimal: String, date: String, dateTime: String },
};

function spell(name, value) {
  switch (name) {
    case 'ratios': {
      const bits = Buffer.alloc(8);
      bits.writeDoubleBE(value);
      return bits.toString('hex');
    }
    case 'when':
      return Date.parse(value);
    case 'blob':
      return Buffer.from(value, 'base64').toString('hex');
    default:
      return String(value).replaceAll('\r', '\\r').replaceAll('\n', '\\n');
  }
}

function show(name, value) {
  if (Array.isArray(value)) {
    value.forEach((item) => show(name, item));
  } else if (value instanceof Object) {
    const { attributes, ...elements } = value;
    Object.entries({ ...elements, ...attributes }).forEach((field) => show(...field));
  } else if (value !== null) {
    console.log(`${name}=${spell(name, value)}`);
  }
}

// node-soap reads empty bytes as null, and would send them as nil.
function sendable(sample) {
  return { ...sample, blob: sample.blob ?? '' };
}

module.exports = { OPTIONS, sendable, show };
