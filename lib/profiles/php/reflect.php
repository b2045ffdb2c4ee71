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
            }
        }
    }
    foreach ($class->getProperties(\ReflectionProperty::IS_PUBLIC) as $property) {
        $type = \strtr((string) $property->getType() ?: 'mixed', ['?' => 'null|']);
        $rules["property $name"][] = $property->name;
        $rules["property $name"][] = "$property->name = `$type`";
    }
    foreach ($class->getConstants() as $constant => $value) {
        $rules["constant $name"][] = "\\$name::$constant";
        if ($class->isEnum()) {
            $rules[$name][] = "\\$name::$constant";
        }
    }
    $rules["constant $name"][] = "`constant $extension|int`";
    $rules['class name'][] = $name;
    if (!$class->isInstantiable() || $class->implementsInterface('Throwable') && $extension !== 'Core') {
        return;
    }
    $rules["new $name"] = fz_calls("4* new \\$name", $class->getConstructor(), $name);
    $rules["new $name"][] = '\unserialize(\'O:' . \strlen($name) . ":\"$name\":`serialized members`')";
    if (!$class->isFinal() && !(\PHP_VERSION_ID >= 80200 && $class->isReadOnly())) {
        $rules["new $name"][] = "new class extends \\$name { function __construct() {} }";
    }
    foreach ([$name, ...\array_values(\class_parents($name)), ...$class->getInterfaceNames()] as $type) {
        $rules[$type][] = "`new $name`";
    }
    $rules['new'][] = "`new $name`";
    $rules["function $extension"][] = "2* `new $name`";
    $rules["function $extension"][] = "2* (`$name`)->`method $name`";
}

function fz_describe_target()
{
    $rules = [];
    foreach (\get_loaded_extensions() as $name) {
        $extension = new \ReflectionExtension($name);
        foreach ($extension->getFunctions() as $function) {
            foreach (fz_calls("\\$function->name", $function, $name) as $call) {
                $rules["function $name"][] = $call;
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
            $rules["use $name"] = ["6* {$variable}->`method $builtin`", "2* {$variable}->`property $builtin`", "3* `function on $builtin`"];
        }
        $rules["use $name"][] = "[$variable, `operation`]";
        $rules['same receiver'][] = ($builtin && $builtin !== 'stdClass' ? '4* ' : '') . "`use $name`";
    }
    fz_print($rules);
}
