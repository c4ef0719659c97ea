// y = x + 5, where the graph knows only the operator's name and the byte in its attributes.
func.func @main(%x: tensor<4xi32> {tosa.tensor_name = "x"}) -> (tensor<4xi32> {tosa.tensor_name = "y"}) {
  %y = tosa.custom %x {domain_name = "example", operator_name = "offset", implementation_attrs = "\05"} : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
