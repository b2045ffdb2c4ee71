x = 1
o = Object.new
o.instance_eval { @v = x }
o.instance_exec(2) { |n| @v += n }
String.class_eval "def twice; self * 2; end"
p eval("x + 1"), eval("proc { |y| x = y }").call(5), "a".twice, local_variables
