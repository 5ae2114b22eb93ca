package org.apache.spark.sql.execution.exchange;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import scala.collection.immutable.Seq;

/**
 * What javac sees in place of Spark's class, whose final methods have raw signatures that no Java
 * subclass can satisfy. It is never compiled or shipped.
 */
public abstract class Exchange extends SparkPlan implements UnaryExecNode {
  @Override
  public final native Seq<SparkPlan> children();

  @Override
  public final native SparkPlan mapChildren(scala.Function1<SparkPlan, SparkPlan> mapper);

  @Override
  public final native SparkPlan withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<SparkPlan> children);

  @Override
  public native Seq<Attribute> output();

  @Override
  public native String verboseStringWithOperatorId();
}
