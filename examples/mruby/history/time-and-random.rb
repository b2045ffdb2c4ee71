t = Time.gm(2000, 2, 29, 23, 59, 59) + 1.5
p t.yday, t.usec, (t - Time.at(0, 5)).to_i, t.getutc.to_s
r = Random.new(42)
p r.rand(10), [1, 2, 3].shuffle(r), [4, 5, 6].sample(2, r)
