data = [1, -2, 3.5, "text", 0x263a].pack("Cs>ga6U")
p data.unpack("Cs>ga*"), data.unpack1("H4"), ["abc"].pack("m").unpack("m")
p [1, 2].pack("N*").bytes, ["1f"].pack("H*x2"), data.byteslice(1, 3)
