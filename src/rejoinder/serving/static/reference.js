let schemas;

const resolved = (schema) => (schema.$ref ? schemas[schema.$ref.split("/").pop()] : schema);
const alternatives = (schema) => schema.anyOf?.flatMap(alternatives) ?? [resolved(schema)];
const jsonSchema = (message) => resolved(message.content["application/json"].schema);

/** Text in which `backticks` mark code. */
const prose = (text = "") => text.split("`").map((part, place) => (place % 2 ? element("code", "", part) : part));

function typeName(schema) {
  if ("const" in schema) return `"${schema.const}"`;
  if (schema.enum) return schema.enum.map((value) => `"${value}"`).join(" or ");
  if (schema.type === "array") return `list of ${resolved(schema.items).type}s`;
  return "maximum" in schema ? `${schema.type}, ${schema.minimum} to ${schema.maximum}` : (schema.type ?? "any");
}

/** A row for each field, and for the fields within it. */
function rows(schema, markRequired, prefix = "") {
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    const kinds = alternatives(field).filter((kind) => kind.type !== "null");
    const required = markRequired && schema.required?.includes(name) ? element("span", "required", "required") : "";
    const row = element(
      "tr",
      "",
      element("td", "", element("code", "", element("span", "muted", prefix), name), required),
      element("td", "muted", kinds.map(typeName).join(" or ") || "null"),
      element("td", "", ...prose(field.description)),
    );
    const within = (kind) =>
      rows(resolved(kind.items ?? kind), markRequired, `${prefix}${name}${kind.items ? "[]" : ""}.`);
    return [row, ...kinds.flatMap(within)];
  });
}

const table = (content) => element("div", "scroll", element("table", "", element("tbody", "", ...content)));

function example(path, operation) {
  const lines = [`curl ${new URL(path.slice(1).replace(/{(\w+)}/, "NAME"), location.href)}`];
  if (operation.security?.length) lines.push('-H "Authorization: Bearer $REJOINDER_API_KEY"');
  if (operation.requestBody) {
    const fields = Object.entries(jsonSchema(operation.requestBody).properties).filter(([, field]) => field.examples);
    const body = Object.fromEntries(fields.map(([name, field]) => [name, field.examples[0]]));
    lines.push('-H "Content-Type: application/json"', `-d '${JSON.stringify(body)}'`);
  }
  return element("pre", "", lines.join(" \\\n  "));
}

function endpoint(path, method, operation) {
  const title = element("h2", "", element("span", "chip accent", method.toUpperCase()), path);
  const card = element("section", "card", title, element("p", "", ...prose(operation.description)));
  card.append(example(path, operation));
  if (operation.requestBody) {
    card.append(element("h3", "", "Request"), table(rows(jsonSchema(operation.requestBody), true)));
  }
  const answer = rows(jsonSchema(operation.responses[200]), false);
  if (answer.length) card.append(element("details", "", element("summary", "", "Response"), table(answer)));
  return Object.assign(card, { id: operation.operationId });
}

async function start() {
  byId("base").textContent = new URL("v1", location.href);
  const api = await (await fetch("openapi.json")).json();
  schemas = api.components.schemas;
  for (const [path, operations] of Object.entries(api.paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      byId("contents").append(Object.assign(element("a", "chip", path), { href: `#${operation.operationId}` }));
      byId("endpoints").append(endpoint(path, method, operation));
    }
  }
  const advice = element("p", "", "Every error has this body. After 429, the queue was full: try again.");
  const fields = table(rows(schemas.ErrorBody, false));
  byId("endpoints").append(element("section", "card", element("h2", "", "Errors"), advice, fields));
}

start();
