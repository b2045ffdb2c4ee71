name = :doc
text = <<~ONE + <<-'TWO'
  first #{name} #{"in#{1 + 1}ner"}
    second \u{1F600}
ONE
  raw #{name}
  TWO
p text, %i[a b], %W[x#{name} y], :"s#{name}", ?a "b" 'c'
