# Prints rules for calls.txt, in the Ruby that both CRuby and mruby know. It follows a program.

def fz_print(rules)
  text = rules.map { |name, lines| "#{name}:\n\t#{lines.join("\n\t")}\n" }.join
  print "\nfz-rules:\n#{text}fz-end:\n" # an mruby may be built without IO
end

# mruby 3.3 crashes when asked for the arity of an alias, and 3.1 is the last that is known not to.
def fz_arity(method)
  RUBY_ENGINE == "mruby" && RUBY_ENGINE_VERSION >= "3.2" ? -1 : method.arity
end

# A method that is written in C often tells only that its arguments vary.
def fz_call(name, arity)
  arguments = arity < 0 ? "`arguments`" : (["`value`"] * arity).join(", ")
  name = name.to_s
  return "__send__(:#{name}, #{arguments})" if name[-1] == "=" || name[0, 10] == "initialize"

  "#{name}(#{arguments}`end of call`"
end

def fz_methods(kind)
  owners = kind.ancestors - Object.ancestors
  own = kind.instance_methods(false).sort + %i[initialize initialize_copy]
  lines = own.map { |name| fz_call(name, (fz_arity(kind.instance_method(name)) rescue -1)) }
  lines + (owners - [kind]).map { |owner| "#{[own.size / 4, 1].max}* `method #{owner}`" }
end

def fz_describe_target(names)
  rules = { "same function" => [], "class" => [] }
  names.each do |name|
    kind = name.split("::").inject(Object) { |outer, inner| outer.const_get(inner) } rescue nil
    next unless kind

    rules["method #{kind}"] = fz_methods(kind)
    lines = kind.singleton_methods(false).sort.map { |method| "#{name}.#{fz_call(method, fz_arity(kind.method(method)))}" }
    if kind.is_a?(Class)
      rules["class"] << name
      rules[name] = ["3* #{name}.new(`arguments``end of call`", "#{name}.allocate"] if kind.respond_to?(:new)
      lines += ["4* `#{name}`", "12* (`same name=o` = `#{name}`).`method #{kind}`"]
    end
    rules["function #{name}"] = lines
    rules["same function"] << "`function #{name}`" unless lines.empty?
  end
  fz_print(rules)
end

def fz_describe_program(values)
  rules = { "same name" => [], "same receiver" => [] }
  values.each do |name, value|
    next unless Kernel === value && value && value != true

    rules["same name"] << name
    kinds = (value.class.ancestors - Object.ancestors).grep(Class).map { |kind| "method #{kind}" }
    weight = Numeric === value || Symbol === value ? 1 : 4
    rules["same receiver"] << "#{weight}* `same name=#{name}`.`#{kinds.join("|")}`"
  end
  fz_print(rules)
end
