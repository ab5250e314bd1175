// Package openapicheck has only tests. They call every operation of published OpenAPI
// documents through openapitool, and have kin-openapi judge each request.
//
// They are apart from openapitool's own so that the validator stays out of its users' go.sum.
package openapicheck
