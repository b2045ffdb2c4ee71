// Prints rules for calls.txt. It follows a program, so it has no opening tag and imports nothing.

function fz_print(array $rules)
{
    $text = "\nfz-rules:\n";
    foreach ($rules as $name => $choices) {
        $text .= "$name:\n\t" . \implode("\n\t", $choices) . "\n";
    }
    \fwrite(\STDOUT, "{$text}fz-end:\n");
}

// By its type, and by its name where calls.txt knows that.
function fz_argument(\ReflectionParameter $parameter, string $owner)
{
    $type = \strtr((string) $parameter->getType() ?: 'mixed', ['?' => 'null|']);
    if ($parameter->isPassedByReference()) {
        return \str_contains($type, 'array') ? '`array variable`' : '$`same name`';
    }
    if (\preg_match('/\bint\b/', $type) && \preg_match('/flag|mode|option|type|attr/i', $parameter->name)) {
        $type .= "|constant $owner|constant $owner";
    }
    return "`$type|\$$parameter->name|\$$parameter->name`";
}

// One for each number of arguments that it takes.
function fz_calls(string $callee, ?\ReflectionFunctionAbstract $function, string $owner)
{
    $arguments = \array_map(fn ($one) => fz_argument($one, $owner), $function?->getParameters() ?? []);
    $counts = \range($function?->getNumberOfRequiredParameters() ?? 0, \count($arguments));
    return \array_map(fn ($count) => "$callee(" . \implode(', ', \array_slice($arguments, 0, $count)) . ')', $counts);
}

function fz_weight(int $count)
{
    return \max(1, \min(99, $count)) . '* ';
}

// Many classes have no constructor to call: their objects come from functions, methods and properties.
function fz_add_source(?\ReflectionType $type, string $source, array &$rules)
{
    foreach (\explode('|', \ltrim((string) $type, '?')) as $name) {
        if (\class_exists($name, false)) {
            $rules["source $name"][] = $source;
        }
    }
}

function fz_result(\ReflectionFunctionAbstract $function)
{
    return $function->getReturnType() ?? (\PHP_VERSION_ID >= 80100 ? $function->getTentativeReturnType() : null);
}

function fz_describe_class(\ReflectionClass $class, string $extension, array &$rules)
{
    $name = $class->name;
    foreach ($class->getMethods(\ReflectionMethod::IS_PUBLIC) as $method) {
        if ($method->class !== $name) {
            $rules["method $name"][] = "`method $method->class`";
            continue;
        }
        foreach (fz_calls($method->name, $method, $name) as $call) {
            $rules["method $name"][] = $call;
            if ($method->isStatic()) {
                $rules["function $extension"][] = "\\$name::$call";
                fz_add_source(fz_result($method), "8* \\$name::$call", $rules);
            } else {
                fz_add_source(fz_result($method), "(`$name`)->$call", $rules);
            }
        }
    }
    foreach ($class->getProperties(\ReflectionProperty::IS_PUBLIC) as $property) {
        $type = \strtr((string) $property->getType() ?: 'mixed', ['?' => 'null|']);
        $rules["property $name"][] = $property->name;
        $rules["property $name"][] = "$property->name = `$type`";
        if ($property->class === $name) {
            fz_add_source($property->getType(), "(`$name`)->$property->name", $rules);
        }
    }
    foreach ($class->getConstants() as $constant => $value) {
        $rules["constant $name"][] = "\\$name::$constant";
        if ($class->isEnum()) {
            $rules[$name][] = "\\$name::$constant";
        }
    }
    $rules["constant $name"][] = "`constant $extension|int`";
    $rules['class name'][] = $name;
    if ($class->isInterface() || $class->isEnum()) {
        return;
    }
    if ($class->isInstantiable()) {
        $rules["new $name"] = fz_calls("4* new \\$name", $class->getConstructor(), $name);
        $rules["new $name"][] = '\unserialize(\'O:' . \strlen($name) . ":\"$name\":`serialized members`')";
        if (!$class->isFinal() && !$class->getConstructor()?->isFinal() && !(\PHP_VERSION_ID >= 80200 && $class->isReadOnly())) {
            $rules["new $name"][] = "new class extends \\$name { function __construct() {} }";
        }
    }
    $object = "`new $name|new $name|source $name|sample $name|sample $name|sample $name`";
    foreach ([$name, ...\array_values(\class_parents($name)), ...$class->getInterfaceNames()] as $type) {
        $rules[$type][] = $object;
    }
    // The first call on a class makes an object, and the next ones find it in its variable.
    $variable = '$`same name=a' . \strtr($name, '\\', '_') . '`';
    $made = "$variable ??= `$name`";
    $rules["use $name"] = [
        "8* ($made)->`method $name`",
        "2* [$made, {$variable}->`property $name`]",
        "3* `function on $name`",
        "2* [$made, `operation`]",
    ];
    if ($class->implementsInterface('Throwable')) {
        $rules['use an error'][] = "`use $name`";
        return;
    }
    $rules['new'][] = $object;
    $rules['same class'][] = fz_weight(1 + \intdiv(\count($rules["method $name"] ?? []), 24)) . "`use $name`";
}

function fz_describe_target()
{
    $rules = [];
    foreach (\get_loaded_extensions() as $name) {
        $extension = new \ReflectionExtension($name);
        foreach ($extension->getFunctions() as $function) {
            foreach (fz_calls("\\$function->name", $function, $name) as $call) {
                $rules["function $name"][] = $call;
                fz_add_source(fz_result($function), "4* $call", $rules);
                // Functions that take an object are its methods in all but name.
                \preg_match('/\(`([A-Z][\w\\\\]*)/', $call, $first) && $rules["function on $first[1]"][] = $call;
            }
        }
        foreach (\array_filter($extension->getConstants(), 'is_int') as $constant => $value) {
            $rules["constant $name"][] = "\\$constant";
        }
        foreach ($extension->getClasses() as $class) {
            fz_describe_class($class, $name, $rules);
        }
        $count = \count($rules["function $name"] ?? []);
        $rules['same function'][] = fz_weight(\intdiv($count, 20)) . "`function $name`";
    }
    fz_print($rules);
}

function fz_describe_program()
{
    $rules = [];
    foreach ($GLOBALS as $name => $value) {
        if (!\preg_match('/^(?!arg[cv]$)[a-z]\w*$/iD', $name) || \is_null($value) || \is_bool($value)) {
            continue;
        }
        $variable = "\$`same name=$name`";
        $rules['same name'][] = $name;
        if (!\is_object($value)) {
            $type = \strtok(\get_debug_type($value), ' ');
            $rules[$type][] = "2* $variable";
            $rules["$type variable"][] = $variable;
            continue;
        }
        $rules['live object'][] = $variable;
        $builtin = null;
        foreach ([$value::class => 0] + \class_parents($value) + \class_implements($value) as $type => $_) {
            if ((new \ReflectionClass($type))->isInternal()) {
                $builtin ??= $type;
                $rules[$type][] = "12* $variable";
            }
        }
        if (\is_callable($value)) {
            $rules['callable'][] = $variable;
        }
        if ($builtin) {
            $rules["use \$$name"] = ["6* {$variable}->`method $builtin`", "2* {$variable}->`property $builtin`", "3* `function on $builtin`"];
        }
        $rules["use \$$name"][] = "[$variable, `operation`]";
        $rules['same receiver'][] = ($builtin && $builtin !== 'stdClass' ? '4* ' : '') . "`use \$$name`";
    }
    fz_print($rules);
}
