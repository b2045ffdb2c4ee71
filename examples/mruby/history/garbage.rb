keep = Array.new(20) { |i| "s#{i}" * i }
GC.generational_mode = false
keep.each_index { |i| keep[i] = nil; GC.start if i == 3 }
n = 0
ObjectSpace.each_object(Class) { |c| n += 1 }
p n > 0, ObjectSpace.count_objects.size > 0
