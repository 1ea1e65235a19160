// AssemblyScript has no operators for vectors. This gives the kernel's type `Lanes`, two doubles, + - * / < and >.
// A value is `Lanes` if it is declared so, comes from a function that returns it, is computed from such a value, or is
// read from a view: a variable that holds a `List<Lanes>`, or the result of some `XLanes.at`.
import ts from "typescript";

const { SyntaxKind: Kind } = ts;
const OPERATIONS = new Map([
  [Kind.PlusToken, "add"],
  [Kind.MinusToken, "sub"],
  [Kind.AsteriskToken, "mul"],
  [Kind.SlashToken, "div"],
  [Kind.LessThanToken, "lt"],
  [Kind.GreaterThanToken, "gt"],
]);

/** What each function in these sources returns, for those that return `Lanes` or a list of them. */
export function laneFunctions(sources) {
  const signatures = sources.flatMap((source) => [
    ...source.matchAll(/function (\w+)(?:<\w>)?\([^)]*\): (Lanes|List<Lanes>)/g),
  ]);
  return new Map(signatures.map(([, name, type]) => [name, type]));
}

/** `source` with each operator on `Lanes` turned into a call. A plain number beside one goes into both lanes. */
export function expandLanes(source, functions) {
  const file = ts.createSourceFile("kernel.ts", source, ts.ScriptTarget.Latest, true);
  const variables = new Set();
  const views = new Set();

  const isView = (node) =>
    ts.isCallExpression(node) &&
    (functions.get(node.expression.getText()) === "List<Lanes>" || /^\w+Lanes\.at$/.test(node.expression.getText()));
  const isInView = (node) => (ts.isAccessExpression(node) ? isInView(node.expression) : views.has(node.getText()));

  function isLanes(node) {
    if (ts.isParenthesizedExpression(node)) return isLanes(node.expression);
    if (ts.isPrefixUnaryExpression(node)) return node.operator === Kind.MinusToken && isLanes(node.operand);
    if (ts.isCallExpression(node)) return functions.get(node.expression.getText()) === "Lanes";
    if (ts.isAccessExpression(node)) return isInView(node.expression);
    if (!ts.isBinaryExpression(node)) return ts.isIdentifier(node) && variables.has(node.text);
    return OPERATIONS.has(node.operatorToken.kind) && (isLanes(node.left) || isLanes(node.right));
  }

  const operand = (node) => (isLanes(node) ? expand(node) : `f64x2.splat(${expand(node)})`);

  function expand(node) {
    if (ts.isBinaryExpression(node) && isLanes(node)) {
      return `f64x2.${OPERATIONS.get(node.operatorToken.kind)}(${operand(node.left)}, ${operand(node.right)})`;
    }
    if (ts.isPrefixUnaryExpression(node) && isLanes(node)) return `f64x2.neg(${expand(node.operand)})`;
    let [text, copied] = ["", node.getStart()];
    node.forEachChild((child) => {
      text += source.slice(copied, child.getStart()) + expand(child);
      copied = child.end;
    });
    if (ts.isVariableDeclaration(node) || ts.isParameter(node)) {
      const holdsLanes = node.type ? node.type.getText() === "Lanes" : isLanes(node.initializer);
      variables[holdsLanes ? "add" : "delete"](node.name.text);
      views[node.initializer && isView(node.initializer) ? "add" : "delete"](node.name.text);
    }
    return text + source.slice(copied, node.end);
  }
  return source.slice(0, file.getStart()) + expand(file);
}
