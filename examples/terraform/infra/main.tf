resource "helm_release" "ingress" {
  name      = "ingress"
  namespace = "edge"
  chart     = "${path.module}/../charts/ingress"

  values = [
    file("${path.module}/ingress-values.yaml"),
  ]
}
