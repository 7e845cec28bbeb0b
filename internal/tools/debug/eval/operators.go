package eval

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/vitro/vitro/internal/typesys/contract"
	"github.com/vitro/vitro/internal/typesys/types"
)

// operatorMethods has the names of the methods by which a type declares its binary operators.
var operatorMethods = map[string]string{
	"+": "op_Addition", "-": "op_Subtraction", "*": "op_Multiply", "/": "op_Division", "%": "op_Modulus",
	"&": "op_BitwiseAnd", "|": "op_BitwiseOr", "^": "op_ExclusiveOr", "<<": "op_LeftShift", ">>": "op_RightShift",
	"==": "op_Equality", "!=": "op_Inequality", "<": "op_LessThan", ">": "op_GreaterThan",
	"<=": "op_LessThanOrEqual", ">=": "op_GreaterThanOrEqual",
}

func isEquality(operator string) bool { return operator == "==" || operator == "!=" }

func isComparison(operator string) bool {
	return isEquality(operator) || slices.Contains([]string{"<", ">", "<=", ">="}, operator)
}

func compare[T cmp.Ordered](operator string, x, y T) bool {
	return map[string]bool{"==": x == y, "!=": x != y, "<": x < y, ">": x > y, "<=": x <= y, ">=": x >= y}[operator]
}

func (e *Evaluator) binary(operator string, left, right Value) Value {
	x := e.Actual(left)
	y := e.Actual(right)
	core := e.core()
	switch {
	case operator == "+" && (x.Type == core.String || y.Type == core.String):
		return e.newString(e.toString(x) + e.toString(y))
	case x.IsNull() || y.IsNull():
		return e.withNull(operator, x, y)
	case x.Type == core.Boolean && y.Type == core.Boolean && (isEquality(operator) || strings.Contains("&|^", operator)):
		return e.boolean(numberOf(e.arithmetic(operator, x, y, types.Int32)).bits != 0)
	case operator == "<<" || operator == ">>":
		if isNumeric(x.Type) && isNumeric(y.Type) {
			return e.arithmetic(operator, x, y, promoted(x, x))
		}
	case isNumericOrEnum(x.Type) && isNumericOrEnum(y.Type):
		result := e.arithmetic(operator, x, y, promoted(x, y))
		if x.Type.IsEnum() && !isComparison(operator) && (operator != "-" || !y.Type.IsEnum()) {
			return e.cast(result, x.Type)
		}
		return result
	}
	args := []Value{x, y}
	name := operatorMethods[operator]
	if m := e.choose(append(staticMethodsOf(x.Type, name), staticMethodsOf(y.Type, name)...), args); m != nil {
		return e.invoke(m, Value{}, args...)
	}
	if isEquality(operator) && left.Type.IsReference() && right.Type.IsReference() {
		return e.boolean(compare(operator, e.Object(left), e.Object(right)))
	}
	panic(failf("%s cannot be applied to %s and %s", operator, spell(x.Type), spell(y.Type)))
}

// withNull lifts an operator, as C# does for nullables.
func (e *Evaluator) withNull(operator string, x, y Value) Value {
	switch {
	case isEquality(operator):
		return e.boolean((x.IsNull() == y.IsNull()) == (operator == "=="))
	case isComparison(operator):
		return e.boolean(false)
	}
	return Value{}
}

func (e *Evaluator) arithmetic(operator string, left, right Value, k types.Kind) Value {
	x := numberOf(left).as(k)
	y := numberOf(right).as(k)
	result := number{kind: k}
	switch {
	case isComparison(operator) && isFloat(k):
		return e.boolean(compare(operator, x.real, y.real))
	case isComparison(operator) && isSigned(k):
		return e.boolean(compare(operator, int64(x.bits), int64(y.bits)))
	case isComparison(operator):
		return e.boolean(compare(operator, x.bits, y.bits))
	case e.isDry: // A stand-in would divide by zero.
	case isFloat(k):
		result.real = onReals(operator, x.real, y.real)
	case isSigned(k):
		result.bits = uint64(onIntegers(operator, int64(x.bits), int64(y.bits), k))
	default:
		result.bits = onIntegers(operator, x.bits, y.bits, k)
	}
	return e.fromNumber(result, e.Thread.Types.Primitive(k))
}

func onReals(operator string, x, y float64) float64 {
	result, ok := map[string]float64{"+": x + y, "-": x - y, "*": x * y, "/": x / y, "%": math.Mod(x, y)}[operator]
	if !ok {
		panic(failf("%s needs integers", operator))
	}
	return result
}

func onIntegers[T int64 | uint64](operator string, x, y T, k types.Kind) T {
	switch {
	case y == 0 && (operator == "/" || operator == "%"):
		panic(failure("division by zero"))
	case operator == "/":
		return x / y
	case operator == "%":
		return x % y
	}
	places := uint(y) % uint(8*k.Size())
	return map[string]T{
		"+": x + y, "-": x - y, "*": x * y, "&": x & y, "|": x | y, "^": x ^ y, "<<": x << places, ">>": x >> places,
	}[operator]
}

func (e *Evaluator) unary(operator string, v Value) Value {
	v = e.Actual(v)
	switch {
	case v.IsNull():
		return Value{}
	case operator == "!" && v.Type == e.core().Boolean:
		return e.boolean(!e.IsTrue(v))
	case operator == "^":
		return e.construct(e.systemType("Index"), []Value{v, e.boolean(true)})
	case operator == "*" && v.Type.Kind() == types.Pointer:
		return Variable(v.Type.Elem(), v.At.LoadAddr())
	case operator == "~" && isNumericOrEnum(v.Type) && !isFloat(v.Type.Kind()):
		n := numberOf(v).as(promoted(v, v))
		n.bits = ^n.bits
		if v.Type.IsEnum() {
			return e.fromNumber(n, v.Type)
		}
		return e.fromNumber(n, e.Thread.Types.Primitive(n.kind))
	case operator == "+" && isNumeric(v.Type):
		return v
	case operator == "-" && isNumeric(v.Type):
		minusOne := e.int32(-1)
		result := e.binary("*", v, minusOne)
		result.isLiteral = v.isLiteral
		return result
	}
	name := map[string]string{"-": "op_UnaryNegation", "+": "op_UnaryPlus", "!": "op_LogicalNot", "~": "op_OnesComplement"}[operator]
	m := e.choose(staticMethodsOf(v.Type, name), []Value{v})
	if m == nil {
		panic(failf("%s cannot be applied to %s", operator, spell(v.Type)))
	}
	return e.invoke(m, Value{}, v)
}

// toString returns what a value's own ToString does, or "" for null.
func (e *Evaluator) toString(v Value) string {
	if v.IsNull() {
		return ""
	}
	return e.Object(e.invoke(e.Thread.Types.CoreMethod(contract.ObjectToString), v)).Text()
}
